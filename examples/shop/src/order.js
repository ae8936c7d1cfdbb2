const merge = require('../vendor/deep-merge');

/** Makes an order from the body of a customer's request. */
exports.readOrder = (body) => merge({ items: [], delivery: { express: false } }, JSON.parse(body));
