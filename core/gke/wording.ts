export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function dollars(amount: number): string {
  return amount.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

/** For people: `12 B`, `4.8 MiB`. */
export function sizeText(bytes: number): string {
  let [amount, unit] = [bytes, 0];
  // By the rounded amount, so that nothing reads as 1,024 of a unit.
  while (Number(amount.toFixed(1)) >= 1024 && unit < SIZE_UNITS.length - 1) [amount, unit] = [amount / 1024, unit + 1];
  return `${amount.toLocaleString('en-US', { maximumFractionDigits: 1 })} ${SIZE_UNITS[unit]}`;
}
