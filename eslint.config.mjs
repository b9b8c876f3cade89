import js from "@eslint/js";

export default [
  { ignores: ["target/", "editors/vscode/dist/"] },
  js.configs.recommended,
  {
    files: ["brahms-export/src/timeline/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // The files are joined into one script. tsc sees them together, and finds any undefined name.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A model's text must stay text.",
        })),
      ],
    },
  },
];
