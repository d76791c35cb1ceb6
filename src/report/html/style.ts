/** The page's looks. Each colour is given for the light theme, then for the dark one. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#ffffff, #14171c);
  --raised: light-dark(#f5f6f8, #1d2229);
  --line: light-dark(#dde1e6, #313843);
  --text: light-dark(#1b2028, #e4e8ee);
  --quiet: light-dark(#5b6572, #9aa5b3);
  --accent: light-dark(#1a5fd0, #7db1ff);
  --red: light-dark(#c4202c, #ff8087);
  --amber: light-dark(#8a5a00, #f0c05a);
  --green: light-dark(#17703a, #6fd394);
}
[data-theme="light"] { color-scheme: light; }
[data-theme="dark"] { color-scheme: dark; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible, [aria-current] { outline: 2px solid var(--accent); outline-offset: 1px; }
body { max-width: 90rem; margin: auto; padding: 1rem 1.5rem 3rem; font: 14px/1.45 system-ui, sans-serif; }
body { color: var(--text); background: var(--page); }
h1 { margin: 0; font-size: 1.4rem; }
h1 small { font-size: 0.9rem; font-weight: normal; }
h2 { font-size: 1.05rem; }
h3 { margin: 1rem 0 0.3rem; font-size: 0.75rem; text-transform: uppercase; letter-spacing: 0.05em; }
h1 small, h3, .quiet, dt, caption, thead, #legend { color: var(--quiet); }
header p { margin: 0.2rem 0 0; }
a { color: inherit; text-decoration-color: var(--line); text-underline-offset: 3px; }
code, pre, .chain { font: 12px/1.5 ui-monospace, monospace; overflow-wrap: anywhere; }

nav { display: flex; flex-wrap: wrap; gap: 0.6rem; align-items: center; padding: 0.8rem 0; }
nav > select, nav > input, nav > button { max-width: 100%; padding: 0.35rem 0.6rem; font: inherit; color: inherit; }
nav > select, nav > input, nav > button, aside { background: var(--raised); border: 1px solid var(--line); border-radius: 6px; }
#filter { width: 18rem; }
#theme { margin-left: auto; }
#legend { display: flex; flex-wrap: wrap; gap: 0.3rem 0.9rem; margin: 0; padding: 0; list-style: none; font-size: 12px; }
#legend .cell { width: 1.3rem; line-height: 1.3rem; }

main { display: grid; grid-template-columns: minmax(min-content, 3fr) minmax(20rem, 2fr); gap: 1.5rem; align-items: start; }
aside { position: sticky; top: 1rem; max-height: calc(100vh - 2rem); overflow: auto; padding: 0 1rem 0.6rem; }
aside:empty { visibility: hidden; }
aside h2 { overflow-wrap: anywhere; }
aside h2 small { font-weight: normal; }
@media (max-width: 62rem) {
  main { display: block; }
  main > div { overflow-x: auto; }
  aside { top: auto; bottom: 0; max-height: 40vh; }
}

table { width: 100%; border-collapse: collapse; }
caption { padding: 0.6rem 0 0.2rem; text-align: left; }
thead th { position: sticky; top: 0; padding: 0.3rem; font-size: 12px; background: var(--page); }
th:first-child { min-width: 12rem; text-align: left; padding-left: 0; font-weight: normal; overflow-wrap: anywhere; }
th .quiet { display: inline-block; font-size: 12px; }
td { width: 3.2rem; padding: 2px; text-align: center; }
tbody tr { border-top: 1px solid var(--line); }
tbody tr:hover { background: var(--raised); }
button { cursor: pointer; }
.cell, .badge { display: inline-block; border: 0; border-radius: 4px; text-align: center; }
.cell { width: 2.4rem; padding: 0; font: inherit; line-height: 1.5rem; scroll-margin: 3rem; }
.badge { padding: 0.1rem 0.5rem; font-size: 12px; }
.used, .unused, .unproven { background: color-mix(in srgb, currentColor 13%, transparent); }
.missing { color: var(--page); background: var(--red); }
.used { color: var(--green); }
.unused, .warning { color: var(--amber); }
.unproven, .off, .note { color: var(--quiet); }
.off { background: none; box-shadow: inset 0 0 0 1px var(--line); }
.error { color: var(--red); }

figure { margin: 0.5rem 0; }
figure > code, dd code { color: var(--accent); }
pre { margin: 0.2rem 0; padding: 0.4rem 0.6rem; white-space: pre-wrap; background: var(--page); }
pre { border: 1px solid var(--line); border-radius: 4px; }
mark { color: inherit; background: color-mix(in srgb, var(--amber) 28%, transparent); }
.chain { margin: 0.3rem 0 0.9rem; padding-left: 1.9rem; }
section { margin-top: 2rem; }
section > details { padding: 0.35rem 0; border-top: 1px solid var(--line); }
summary { cursor: pointer; }
dl { display: grid; grid-template-columns: 7.5rem 1fr; gap: 0.15rem 0; margin: 0.4rem 0; }
dt { grid-column: 1; }
dd { grid-column: 2; margin: 0; overflow-wrap: anywhere; }
`;
