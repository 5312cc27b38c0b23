"""Whatever the hand does, both halves and the variables end in agreement.

tests/widgets/test_random_work.py mixes gestures with restarts and new data.
`RISKNB_GESTURES=2000` makes it a long run, which also checks that memory stays flat.
"""

import os

import pytest
from playwright.sync_api import expect

from risknb.demo import EXAMPLES
from scripts.driver import awaited

GESTURES = int(os.environ.get("RISKNB_GESTURES", "50"))
if GESTURES >= 2000:
    # With an arena a thread, glibc keeps some 25 MB that is free and that no trimming gives back.
    os.environ["MALLOC_ARENA_MAX"] = "1"
# Each gesture waits until Python has finished with the last, and nothing is played on a timer, so
# the walk follows from its seed. It picks a kind of control first, or long lists would take nearly
# every gesture, and goes on until an edit stands.
MONKEY = """async (view, [count, seed]) => {
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const any = (list) => list[Math.floor(random() * list.length)];
    const pause = () => new Promise((next) => setTimeout(next, 4));
    const fire = (at, ...types) =>
        types.map((type) => at.dispatchEvent(new Event(type, { bubbles: true })));
    const key = (at, key) => at.dispatchEvent(
        new KeyboardEvent("keydown", { key, bubbles: true, shiftKey: random() < 0.2 }));
    const controls = "button, input, select, [role=slider], [role=option], canvas, .rn-arc";
    const kind = (at) => [at.parentElement.classList[0], at.classList[0], at.type].join();
    const isStill = () => view.dataset.settled === "true"
        && !view.querySelector("[aria-busy=true], .rn-stale")
        && !view.getAnimations({ subtree: true }).length;
    const isEdited = () => !view.querySelector("[aria-label=Undo]").ariaDisabled;
    for (let step = 0; step < count || (step < count + 1000 && !isEdited()); step++) {
        const usable = [...view.querySelectorAll(controls)].filter((each) =>
            !each.matches(":disabled, [aria-disabled]") && each.type !== "file"
            && !/Excel|CSV|files|Copy/.test(each.textContent) && !/^Play/.test(each.ariaLabel));
        const at = any(any([...Map.groupBy(usable, kind).values()]));
        const { left, top, width, height } = at.getBoundingClientRect();
        const place = { clientX: left + random() * width, clientY: top + random() * height };
        if (at.type === "range") {
            for (let move = 0; move < 3; move++) {
                at.value = random() * at.max;
                fire(at, "input");
            }
            fire(at, "change");
        } else if (at.tagName === "SELECT") {
            at.selectedIndex = Math.floor(random() * at.length);
            fire(at, "change");
        } else if (at.type === "number" || at.type === "text") {
            at.value = any(["0", "1", "3", "7.5", "40", "-2", "1e9", "", "T0", "<b>"]);
            fire(at, "input", "change");
            key(at, "Enter");
        } else if (at.role === "slider") {
            key(at, any(["ArrowLeft", "ArrowRight", "Enter"]));
        } else {
            at.dispatchEvent(new PointerEvent("pointermove", { bubbles: true, ...place }));
            at.dispatchEvent(new MouseEvent("click", { bubbles: true, ...place }));
        }
        do await pause();
        while (!isStill());
    }
}"""
WATCH = """
import logging
faults = []
w.log = logging.getLogger("monkey")
w.log.exception = lambda *_: faults.append(__import__("traceback").format_exc())
names = [*w._inputs, *[name for name, held in w._results.items() if not held.slow]]
w.bind(**{name: f"bound_{name}" for name in names})
def agrees(name):
    bound, own = globals()[f"bound_{name}"], getattr(w, name)
    return repr(bound) == repr(own) and (not hasattr(own, "equals") or own.equals(bound))
"""


def megabytes_in_use(lab):
    """In the kernel and in the page. glibc keeps some 30 MB that is free, so that is trimmed."""
    lab.run("__import__('gc').collect(); __import__('ctypes').CDLL('libc.so.6').malloc_trim(0);")
    browser = lab.page.context.new_cdp_session(lab.page)
    browser.send("HeapProfiler.collectGarbage")
    return lab.megabytes("VmRSS"), browser.send("Runtime.getHeapUsage")["usedSize"] / 1e6


@pytest.mark.parametrize("name", EXAMPLES)
def test_random_gestures_end_in_agreement(lab, name):
    view = lab.show(f"from risknb.demo import EXAMPLES\nw = EXAMPLES[{name!r}]()\nw")
    lab.run(WATCH)
    memory = []
    for seed in (20_270, 314_159):
        awaited(view, MONKEY, [GESTURES // 2, seed])
        lab.run("w.to_code();")
        assert lab.value("len(w._history.past)") > 0
        if GESTURES >= 2000:
            memory.append(megabytes_in_use(lab))
    assert sorted(set(lab.value("faults"))) == []
    assert lab.value("[name for name in names if not agrees(name)]") == []
    lab.until("not any(each._future and not each._future.done() for each in w._laters.values())")
    lab.run("w._screen.show()")
    expect(view).to_have_attribute("data-revision", str(lab.value("w._revision")))
    for half, (halfway, end) in zip(["kernel", "page"], zip(*memory, strict=True), strict=False):
        print(f"{name}, {half}: {halfway:.0f} MB halfway, {end:.0f} MB at the end")
        assert end - halfway < 15
