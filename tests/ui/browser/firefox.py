"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only builds of its own."""

import base64
import itertools
import json
import shutil
import subprocess

import websocket
from harness import PATIENCE, wait_until

EXECUTABLE = shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    """One headless window, which can look up no host, and remembers its pages' errors."""

    def __init__(self, profile):
        (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
        self.process = subprocess.Popen(
            [EXECUTABLE, "--headless", "--profile", profile, "--remote-debugging-port", "0"],
            env={"HOME": str(profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.profile, self.numbers, self.problems = profile, itertools.count(), []

    def __enter__(self):
        try:
            address = self.profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_until(lambda: address.exists() and address.read_text()))["ws_port"]
            self.socket = websocket.create_connection(
                f"ws://127.0.0.1:{port}/session", PATIENCE, suppress_origin=True, http_no_proxy=["127.0.0.1"]
            )
            self.send("session.new", capabilities={})
            self.send("session.subscribe", events=["log.entryAdded"])
            self.context = self.send("browsingContext.create", type="tab")["context"]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def send(self, method, **parameters):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv())).get("id") != number:
            if message["params"].get("level") == "error":
                self.problems.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, path):
        self.send("browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete")

    def evaluate(self, expression):
        """`$$` lists the visible elements on screen that match a selector, and have a text if one is given."""
        script = f"""(() => {{
            const $$ = (selector, text = "") => [...document.querySelectorAll(`main ${{selector}}`)]
                .filter((each) => each.checkVisibility() && each.textContent.includes(text));
            return JSON.stringify(({expression}) ?? null);
        }})()"""
        reply = self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def settled(self):
        wait_until(lambda: self.evaluate("$$('[role=tabpanel]').length && !$$('[aria-busy]').length"))

    def drag(self, element, right=0, down=0):
        """Press the middle of the element that an expression gives, and let go so many pixels away."""
        box = self.evaluate(f"({element}.scrollIntoView({{block: 'center'}}), {element}.getBoundingClientRect())")
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        moves = [{"type": "pointerMove", "x": x + right * step // 3, "y": y + down * step // 3} for step in range(4)]
        steps = [moves[0], {"type": "pointerDown", "button": 0}, *moves[1:], {"type": "pointerUp", "button": 0}]
        self.send(
            "input.performActions", context=self.context, actions=[{"type": "pointer", "id": "m", "actions": steps}]
        )
        self.settled()

    def click(self, selector, text="", index=0):
        self.drag(f"$$({json.dumps(selector)}, {json.dumps(text)})[{index}]")

    def screenshot(self):
        return base64.b64decode(self.send("browsingContext.captureScreenshot", context=self.context)["data"])

    def pdf(self):
        return base64.b64decode(self.send("browsingContext.print", context=self.context)["data"])
