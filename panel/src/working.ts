let underWay = 0;

/**
 * Marks the page with `data-working` until the result is called. Whatever drives the page can wait for the mark to go:
 * one piece of work hands over to the next before the browser runs anything else.
 */
export function beginWork(): () => void {
  const count = (step: number): void => {
    underWay += step;
    document.documentElement.toggleAttribute("data-working", underWay > 0);
  };
  let isOver = false;
  count(1);
  return () => {
    if (!isOver) count(-1);
    isOver = true;
  };
}
