// A link has its token after the #, which no browser sends, and so no proxy can log. This trades it for a cookie.

function enter() {
  const headers = { authorization: `Bearer ${location.hash.split("/").pop()}` };
  const goIn = () => location.replace("../");
  fetch("../api/enter", { method: "POST", headers }).then(goIn, () => setTimeout(enter, 2000));
}

enter();
