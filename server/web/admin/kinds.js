// The kinds of event that every server records. Mods add their own.

export const KINDS = new Map(
  Object.entries({
    join: "#9df0b0",
    leave: "#a3aec4",
    chat: "#eef2f8",
    "linked-chat": "#a3aec4",
    announcement: "#ffd66b",
    use: "#8fe3ff",
    recruit: "#f0b9c8",
    kill: "#ff9a3c",
    death: "#ff8a7a",
    corpse: "#b79cf5",
    vanish: "#b79cf5",
    vault: "#ffd66b",
    command: "#ff9de6",
  }),
);

/** What the players here read in their chat. */
export const CHAT_KINDS = "chat,linked-chat,announcement";

/** @param {string} kind */
export function colourOf(kind) {
  return KINDS.get(kind) ?? "#c9e38a";
}
