import { spansOf } from './diff-spans';

addEventListener('message', ({ data }: MessageEvent<Parameters<typeof spansOf>>) =>
  postMessage(spansOf(...data)),
);
