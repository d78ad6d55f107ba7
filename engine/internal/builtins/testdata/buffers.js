test("typed arrays convert, and copy as if through a temporary", () => {
  same(new Uint8ClampedArray([-1, 2.5, 300, "7"]), Uint8ClampedArray.of(0, 2, 255, 7));
  same(new Float32Array([0.5, , 1]), Float32Array.of(0.5, NaN, 1));
  const bytes = Uint8Array.of(1, 2, 3, 4);
  new Uint16Array(bytes.buffer).set(bytes.subarray(0, 2));
  same(bytes, Uint8Array.of(1, 0, 2, 0));
  same(new BigInt64Array(3).fill(-1n, 1), BigInt64Array.of(0n, -1n, -1n));
});

test("derived arrays have the receiver's species", () => {
  class Row extends Float64Array {}
  const row = Row.of(1, 2, 3);
  same([row.slice(1), row.subarray(2), row.filter((x) => x < 2)], [Row.of(2, 3), Row.of(3), Row.of(1)]);
  same(row.with(0, 9), Float64Array.of(9, 2, 3));
});

test("views follow a buffer that is resized or transferred", () => {
  const buffer = new ArrayBuffer(4, { maxByteLength: 8 });
  const following = new Uint8Array(buffer).fill(1);
  const fixed = new Uint8Array(buffer, 0, 4);
  buffer.resize(2);
  same([following.length, fixed.length], [2, 0]);
  buffer.resize(5);
  same(following, Uint8Array.of(1, 1, 0, 0, 0));
  same([buffer.transfer().byteLength, buffer.detached, following.length], [5, true, 0]);
});

test("DataView reads both byte orders", () => {
  const view = new DataView(new ArrayBuffer(9), 1);
  view.setFloat64(0, 1.5);
  same([view.getUint16(0), view.getUint16(0, true), view.getBigInt64(0)], [0x3ff8, 0xf83f, 0x3ff8000000000000n]);
});

test("Atomics return the old value", async () => {
  const cells = new Int32Array(new SharedArrayBuffer(8));
  same([Atomics.sub(cells, 0, 2), Atomics.compareExchange(cells, 0, -2, 5), cells[0]], [0, -2, 5]);
  same([Atomics.wait(cells, 0, 0), Atomics.wait(cells, 0, 5, 1), Atomics.notify(cells, 0)], ["not-equal", "timed-out", 0]);
});

test("base64 and hexadecimal", () => {
  same(Uint8Array.fromBase64("AQ ID/w==").toHex(), "010203ff");
  same(Uint8Array.fromHex("0102ff").toBase64({ alphabet: "base64url" }), "AQL_");
  same(new Uint8Array(4).setFromBase64("AQIDBAUG"), { read: 4, written: 3 });
});
