// Numbers and times as text. They are rounded as in model/wording.py.

export function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

export function count(value) {
  return value.toLocaleString("en");
}

export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Three significant digits, or as many as it takes to show differences of `resolution`. */
export function number(value, resolution) {
  if (value == null) return "–";
  const step = resolution || Math.abs(value) / 100 || 1;
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  if (decimals > 7 || Math.abs(value) >= 1e15) {
    const digits = Math.ceil(Math.log10(Math.abs(value) / step));
    return String(Number(value.toPrecision(Math.min(17, Math.max(3, digits)))));
  }
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en", { ...digits, signDisplay: "negative" });
}

export function percent(share) {
  if (share == null) return "–";
  if (share === 0 || share === 1) return `${100 * share}%`;
  // Figures in a column line up only if each has its decimal.
  return `${Math.abs(share) < 0.01 ? Number((100 * share).toPrecision(2)) : (100 * share).toFixed(1)}%`;
}

/** A value as the source has it, without the noise of binary fractions. */
export function exact(value) {
  return value.toLocaleString("en", { maximumSignificantDigits: 7 });
}

export function pValue(p) {
  if (p == null) return "–";
  return p < 0.001 ? "<0.001" : p.toFixed(3);
}

export function moment(iso) {
  return new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/** "5 minutes ago", or "in 2 hours". */
export function relative(iso) {
  const seconds = (new Date(iso) - Date.now()) / 1000;
  const units = { day: 86400, hour: 3600, minute: 60 };
  const unit = Object.keys(units).find((each) => Math.abs(seconds) >= units[each]);
  if (!unit) return seconds > 1 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / units[unit]), unit);
}
