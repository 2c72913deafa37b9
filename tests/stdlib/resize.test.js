import { compile } from 'ambrotype';

test('resize_nearest takes a size that is not whole, and repeats its edges', async () => {
  const pipeline = await compile(`import "resize"
    input src: u8[w, h, 1]
    param size: f32 in 1..=100
    output out: u8[8]
    let picked = resize_nearest(src, w, h, size, 1)
    out(x) = picked(x - 2, 0, 0)`);
  const src = { data: Uint8Array.from({ length: 200 }, (_, x) => x), width: 200, height: 1 };
  expect([...(await pipeline.run({ src, size: 4.75 })).out.data]).toEqual([0, 0, 21, 63, 105, 147, 189, 199]);
});
