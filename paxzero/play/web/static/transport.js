// How a request reaches Python. A published page has another file in the place of this one.

export const send = (address, options) => fetch(address, options);
