/**
 * Report each press of a gamepad's button, as "Pad 0" and so on. Gamepads can only be polled, so
 * this looks at every frame, but only while one is connected.
 *
 * @param {(button: string) => void} onPress
 * @param {AbortSignal} signal
 */
export function watchGamepads(onPress, signal) {
  let held = new Set();
  let request = 0;

  function poll() {
    const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
    const down = new Set(
      pads.flatMap(({ buttons }) => buttons.flatMap((each, n) => (each.pressed ? `Pad ${n}` : []))),
    );
    for (const button of down) if (!held.has(button)) onPress(button);
    held = down;
    cancelAnimationFrame(request);
    if (pads.length && !signal.aborted) request = requestAnimationFrame(poll);
  }

  window.addEventListener("gamepadconnected", poll, { signal });
  poll();
}
