// The hooks for ES modules where Node runs them on a thread of their own. They are registered anew, under another URL,
// after each of the program's own; see hooks.cjs. Only the newest copy acts.
import asking from './ask.cjs';

const { isOurTypeScript, loadTypeScript, resolveURLInstead, rewriteModule } = asking;
const shared = /** @type {any} */ (globalThis);
shared.gcprof$newestHooks = import.meta.url;

/** @type {import('node:module').ResolveHook} */
export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (failure) {
    return resolveURLInstead(specifier, context, failure);
  }
}

/** @param {string} url @param {unknown} context @param {Function} next */
export async function load(url, context, next) {
  if (shared.gcprof$newestHooks !== import.meta.url || url.startsWith(new URL('.', import.meta.url).href)) return next(url, context);
  if (isOurTypeScript(url)) return loadTypeScript(url) ?? { format: 'commonjs', shortCircuit: true };
  return rewriteModule(url, await next(url, context));
}
