//! Luau's errors, as a modder wants to read them: the file and the line, what went wrong, and what to do instead.

use mlua::Error;

const TRACEBACK: &str = "\nstack traceback:";
const FRAMES_MAX: usize = 12;

const READ_ONLY: &str = "attempt to modify a readonly table";
const NO_HIDDEN_STATE: &str = "this global or table cannot change once the mod has loaded, or a restored world would \
    differ. Keep state in a component (game.world can have one). To change a list or map field, table.clone it and \
    assign the copy";

pub(crate) fn describe(error: &Error) -> String {
    let (cause, traceback) = split(error);
    let frames = Vec::from_iter(traceback.lines().map(str::trim).filter(|frame| place_in(frame).is_some()));
    let cause = cause
        .strip_prefix(&format!("{}:", crate::sandbox::PRELUDE))
        .and_then(|rest| rest.split_once(": "))
        .map_or(&*cause, |(_, rest)| rest);
    let place = frames.first().and_then(|frame| place_in(frame)).filter(|_| place_in(cause).is_none());
    let mut text =
        place.map(|place| format!("{place}: ")).unwrap_or_default() + &cause.replace(READ_ONLY, NO_HIDDEN_STATE);
    text.extend(frames.iter().take(FRAMES_MAX).map(|frame| format!("\n  at {frame}")));
    text
}

/// The innermost cause, and its traceback.
fn split(error: &Error) -> (String, &str) {
    match error {
        Error::CallbackError { traceback, cause } => match split(cause) {
            (cause, "") => (cause, traceback),
            inner => inner,
        },
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => {
            let (cause, traceback) = text.rsplit_once(TRACEBACK).unwrap_or((text, ""));
            (cause.to_owned(), traceback)
        }
        Error::MemoryError(_) => ("it used too much memory in one call".into(), ""),
        other => (other.to_string(), ""),
    }
}

/// The `file.luau:12` that the text starts with.
fn place_in(text: &str) -> Option<&str> {
    let (file, rest) = text.lines().next()?.split_once(".luau:")?;
    let digits = rest.find(|character: char| !character.is_ascii_digit()).unwrap_or(rest.len());
    (digits > 0).then(|| &text[..file.len() + ".luau:".len() + digits])
}
