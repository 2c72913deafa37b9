/** Makes a `tablist` work by pointer and arrow keys. Each tab names its panel in `aria-controls`. */
export function setUpTabs(list: HTMLElement, onSelect?: (panelId: string) => void): void {
  const tabs = [...list.querySelectorAll<HTMLElement>('[role=tab]')];
  const panelOf = (tab: HTMLElement): string => tab.getAttribute('aria-controls') ?? '';

  function mark(chosen: HTMLElement): void {
    for (const tab of tabs) {
      tab.setAttribute('aria-selected', String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      document.getElementById(panelOf(tab))?.toggleAttribute('hidden', tab !== chosen);
    }
  }

  tabs.forEach((tab, index) => {
    tab.addEventListener('click', () => {
      mark(tab);
      onSelect?.(panelOf(tab));
    });
    tab.addEventListener('keydown', (event) => {
      const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      const next = tabs[(target + tabs.length) % tabs.length];
      next.focus();
      next.click();
    });
  });
  mark(tabs[0]);
}
