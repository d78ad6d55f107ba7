'use strict';
// node:module and the CommonJS loader. Resolution and compilation are the host's; the calls are made
// here, from JavaScript, so that the collector is free to move everything while a module runs.

const binding = require('./internal/binding');

/** @type {Module | undefined} */
let mainModule;

class Module {
  /** @type {Record<string, Module>} */
  static _cache = Object.create(null);

  /** @type {Record<string, (module: Module, filename: string) => void>} */
  static _extensions = Object.assign(Object.create(null), { '.js': loadScript, '.json': loadJSON });

  static Module = Module;
  static builtinModules = binding.builtinNames();

  #parent;

  /**
   * @param {string} [id]
   * @param {Module | null} [parent]
   */
  constructor(id = '', parent) {
    this.id = id;
    this.path = binding.folderOf(id);
    /** @type {any} */
    this.exports = {};
    /** @type {string | null} */
    this.filename = null;
    this.loaded = false;
    /** @type {Module[]} */
    this.children = [];
    this.paths = binding.packageFolders(this.path);
    this.#parent = parent;
    const siblings = /** @type {{children: Module[]} | undefined} */ (parent)?.children;
    siblings?.push(this);
  }

  get parent() {
    return this.#parent;
  }

  /** @param {string} name */
  static isBuiltin = (name) => [name, name.replace(/^node:/, '')].some((known) => Module.builtinModules.includes(known));

  /** @param {string | URL} location a path or a file URL */
  static createRequire = (location) => {
    const module = new Module(
      String(location).startsWith('file:') ? require('./url').fileURLToPath(location) : String(location),
    );
    module.filename = module.id;
    if (module.id.endsWith('/')) module.filename += 'noop.js';
    return requireFor(module);
  };

  /**
   * @param {string} request
   * @param {Module | null} [parent]
   */
  static _resolveFilename(request, parent) {
    if (typeof request !== 'string') require('./internal/errors').requireType(request, 'string', 'id');
    if (binding.isBuiltin(request)) return request;
    const filename = binding.resolveRequire(request, parent?.filename ?? '');
    if (filename !== undefined) return filename;
    const requireStack = [];
    for (let module = parent; module; module = module.parent) requireStack.push(module.filename);
    const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
    throw Object.assign(new Error(`Cannot find module '${request}'${trail}`), { code: 'MODULE_NOT_FOUND', requireStack });
  }

  /**
   * @param {string} request
   * @param {Module | null} [parent]
   * @param {boolean} [isMain]
   */
  static _load(request, parent, isMain) {
    const filename = Module._resolveFilename(request, parent);
    if (binding.isBuiltin(filename)) return binding.requireBuiltin(filename);
    if (filename in Module._cache) return Module._cache[filename].exports;
    const module = new Module(filename, parent);
    if (isMain) {
      module.id = '.';
      mainModule = module;
    }
    Module._cache[filename] = module;
    try {
      module.load(filename);
    } finally {
      if (!module.loaded) delete Module._cache[filename];
    }
    return module.exports;
  }

  /** @param {string} filename */
  load(filename) {
    this.filename = filename;
    (Module._extensions[filename.slice(filename.lastIndexOf('.'))] ?? Module._extensions['.js'])(this, filename);
    this.loaded = true;
  }

  /** @param {string} request */
  require(request) {
    return loadFor(this, request, false);
  }

  /**
   * @param {string} source
   * @param {string} filename
   */
  _compile(source, filename) {
    const body = binding.compileCommonJS(source, filename);
    if (body) return body.call(this.exports, this.exports, requireFor(this), this, filename, binding.folderOf(filename));
    if (this === mainModule) {
      mainModule = undefined;
      delete Module._cache[filename];
      return binding.runMainModule(binding.fileURL(filename));
    }
    const namespace = binding.requireModule(filename);
    this.exports = 'module.exports' in namespace ? namespace['module.exports'] : namespace;
    return undefined;
  }
}

/** @param {Module} module @param {string} filename */
function loadScript(module, filename) {
  module._compile(binding.readSource(filename), filename);
}

/** @param {Module} module @param {string} filename */
function loadJSON(module, filename) {
  try {
    module.exports = JSON.parse(binding.readSource(filename));
  } catch (error) {
    if (error instanceof SyntaxError) error.message = `${filename}: ${error.message}`;
    throw error;
  }
}

/**
 * Every load passes through Module._load, which tools replace to watch or stub modules.
 * @param {Module | null} parent
 * @param {string} request
 * @param {boolean} isMain
 */
function loadFor(parent, request, isMain) {
  return Module._load(request, parent, isMain);
}

/** @param {Module} module */
function requireFor(module) {
  /** @param {string} request */
  function require(request) {
    return module.require(request);
  }
  /** @param {string} request */
  require.resolve = (request) => Module._resolveFilename(request, module);
  require.main = mainModule;
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

/** @param {string} [path] */
function runMain(path = require('./process').argv[1]) {
  loadFor(null, path, true);
}

module.exports = Object.assign(Module, { runMain });
