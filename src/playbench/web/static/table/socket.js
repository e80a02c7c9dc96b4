// The live connection. After a break it says how much it has, so that nothing is missed or repeated.

const FINAL = { 4404: "This table has been closed.", 4401: "You have been signed out. Load the page again." };

export function listen(path, { onNews, onBreak }) {
  let [socket, step, said, wait, timer] = [null, -1, 0, 250, null];

  function open() {
    clearTimeout(timer);
    if (socket) socket.onclose = socket.onmessage = null;
    socket?.close();
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}/live?step=${step}&said=${said}`);
    socket.onmessage = (event) => {
      const news = JSON.parse(event.data);
      step = news.log.at(-1)?.step ?? step;
      said = news.chat.at(-1)?.number ?? said;
      wait = 250;
      onNews(news);
    };
    socket.onclose = ({ code }) => {
      onBreak(FINAL[code] ?? "The connection is lost. Trying again…");
      if (!FINAL[code]) timer = setTimeout(open, (wait = Math.min(2 * wait, 5000)) * (0.5 + Math.random() / 2));
    };
  }

  // A phone that has slept may hold a socket that is dead and does not know it.
  document.addEventListener("visibilitychange", () => document.hidden || open());
  addEventListener("online", open);
  open();
  return { reopen: open };
}
