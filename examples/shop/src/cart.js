const format = require('../vendor/money-format');

/** Prices are in cents, and a discount is a percentage. */
exports.total = (items, discount = 0) => {
  const sum = items.reduce((cents, { price }) => cents + price, 0);
  return format(Math.round(sum * (1 - discount / 100)));
};
