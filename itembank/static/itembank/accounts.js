// Follows the theme that was chosen in the site's menu.
document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("adminTheme"));
