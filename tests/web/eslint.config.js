// Paths are from the repository's root, where `npm run lint` runs ESLint.

import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["server/web/coldflame"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Players' text must stay text." })),
      ],
    },
  },
  { files: ["tests/web/**", "client-stub/bindings/js/node/**"], languageOptions: { globals: globals.node } },
];
