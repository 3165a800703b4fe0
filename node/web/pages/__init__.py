"""What the HTML pages are made of. `rendering.page` fills a template; each one extends `base.html`."""
