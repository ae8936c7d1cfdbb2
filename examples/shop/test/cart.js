const assert = require('node:assert');
const { total } = require('../src/cart.js');

assert.strictEqual(total([{ price: 250, quantity: 1 }]), '$2.50');
assert.strictEqual(total([{ price: 250, quantity: 4 }]), '$10.00');
assert.strictEqual(total([{ price: 1000, quantity: 2 }], 10), '$18.00');
