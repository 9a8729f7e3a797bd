// What owns an object of the library.

import { enter, type Host, leave, whenIdle } from './host.js';

type Owned = { address: number; free: (address: number) => void };

const collected = new FinalizationRegistry<Owned>(({ address, free }) => free(address));

/** It is freed by `dispose` or `using`, or else some time after it is collected. */
export abstract class Handle {
  #owned: Owned | undefined;
  /** It is 0 once disposed, and while a call has it alone. */
  #address: number;
  /** @internal */
  readonly host: Host;

  /** @internal */
  constructor(address: number, free: Owned['free'], host: Host) {
    this.#owned = { address, free };
    this.#address = address;
    this.host = host;
    collected.register(this, this.#owned, this);
  }

  /** Frees it. Any later use throws. */
  dispose(): void {
    const owned = this.#owned;
    if (owned === undefined) return;
    collected.unregister(this);
    [this.#owned, this.#address] = [undefined, 0];
    whenIdle(() => owned.free(owned.address));
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  get address(): number {
    if (this.#address === 0) {
      const why = this.#owned ? 'is in use by the call that made this callback' : 'has been disposed';
      throw new TypeError(`this ${this.constructor.name} ${why}`);
    }
    return this.#address;
  }

  /** @internal Keeps callbacks from using it, until `release`. */
  take(): number {
    const { address } = this;
    this.#address = 0;
    return address;
  }

  /** @internal */
  release(): void {
    this.#address = this.#owned?.address ?? 0;
  }

  /** @internal Makes a call that has it alone, and may call the host. */
  run<T>(call: (address: number) => T, host = this.host): T {
    const address = this.take();
    const outer = enter(host);
    try {
      return call(address);
    } finally {
      this.release();
      leave(outer);
    }
  }
}

/** @internal The address of an argument. In WebAssembly, that of another kind of object would not be noticed. */
export function addressOf<T extends Handle>(handle: T, kind: abstract new (...args: never[]) => T): number {
  return expect(handle, kind).address;
}

/** @internal */
export function expect<T>(given: T, kind: abstract new (...args: never[]) => T): T {
  if (!(given instanceof kind)) throw new TypeError(`expected a ${kind.name}`);
  return given;
}
