import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script", ecmaVersion: 2022 },
    rules: {
      // The files share one scope, which ESLint cannot see and tsc checks.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],

      eqeqeq: "error",
      "max-len": ["error", { code: 140 }],
      "max-lines-per-function": ["error", 60],
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) =>
        ({ property, message: "A log or a name could be taken for markup. Use make() and fill()." }))],
    },
  },
];
