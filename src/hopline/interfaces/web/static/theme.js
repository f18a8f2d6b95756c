// Follows the system's light or dark until the reader picks one.

const KEY = "hopline-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

export function setUpTheme(toggle) {
  const other = () =>
    (localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark";
  const apply = () => {
    document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
    toggle.textContent = other() === "dark" ? "Dark" : "Light";
    toggle.setAttribute("aria-label", `Switch to the ${other()} theme`);
  };
  toggle.addEventListener("click", () => {
    localStorage.setItem(KEY, other());
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
