// The real model, which the product downloads once into the checkout's .cache/. The Rust tests use the same folder.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LAUNCHER, ROOT } from './sandbox.mjs';

/** A folder for the setting `optimize.modelFolder`. */
export function modelFolder() {
  const data = join(ROOT, '.cache');
  const folder = join(data, 'models/all-MiniLM-L6-v2');
  if (!existsSync(join(folder, 'onnx/model_quantized.onnx'))) {
    const options = { input: '', env: { ...process.env, SHADOWSHIELD_HOME: data } };
    execFileSync(LAUNCHER[0], [LAUNCHER[1], 'optimize', '-'], options);
  }
  return folder;
}
