/**
 * Makes a double click, or an Enter that is held down, do one thing. The first press often changes what is under the
 * pointer, and the second would act on that. Controls that are meant to be pressed quickly are marked `data-repeats`.
 */
export function ignoreRepeatedPresses(): void {
  const drop = (event: Event) => {
    if (event.target instanceof Element && event.target.closest('[data-repeats], textarea')) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', (event) => event.detail > 1 && drop(event), { capture: true });
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && drop(event), {
    capture: true,
  });
}
