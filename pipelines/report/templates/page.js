// Lets the reader choose whose lists to see. Without it, the first three users' are shown.
const picker = document.getElementById("picker");

function show() {
  const chosen = new FormData(picker);
  for (const example of document.querySelectorAll(".example")) {
    example.hidden = example.dataset.user !== chosen.get("user");
  }
  for (const list of document.querySelectorAll("[data-list]")) {
    list.hidden = !chosen.getAll("list").includes(list.dataset.list);
  }
}

picker.addEventListener("change", show);
picker.hidden = false;
show();
