// It runs before the page is drawn, so that the other theme never flashes.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";

// The server writes dates in the browser's zone, so a page that came before it knew that is fetched again.
{
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const cookie = `lorekeep-timezone=${zone}`;
  const isStored = () => document.cookie.split("; ").includes(cookie);
  if (!isStored()) {
    // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store API needs HTTPS, which a LAN lacks.
    document.cookie = `${cookie}; path=/ui; max-age=31536000; samesite=lax`;
    if (isStored() && (document.documentElement.dataset.timezone ?? zone) !== zone)
      location.reload();
  }
}
