// An 8-bit processor whose instructions and memory pages are tables of small functions, running random code.
import { seeded } from './random.mjs';

/** @type {((cpu: Processor) => void)[]} */
const INSTRUCTIONS = [
  (cpu) => void (cpu.a = cpu.fetch()),
  (cpu) => cpu.add(cpu.b),
  (cpu) => cpu.add(cpu.fetch()),
  (cpu) => void (cpu.isZero = (cpu.b = (cpu.b + 1) & 0xff) === 0),
  (cpu) => void (cpu.a = cpu.read(cpu.address)),
  (cpu) => cpu.write(cpu.address, cpu.a),
  (cpu) => void (cpu.address = (cpu.fetch() << 8) | cpu.b),
  (cpu) => void (cpu.pc = cpu.isZero ? (cpu.pc + cpu.a) & 0x7fff : cpu.pc),
  (cpu) => void (cpu.hasCarry = (cpu.a ^= cpu.b) > 0x7f),
  (cpu) => void (cpu.a = ((cpu.a << 1) & 0xff) | (cpu.hasCarry ? 1 : 0)),
  (cpu) => void (cpu.isZero = cpu.a === cpu.fetch()),
  (cpu) => void (cpu.mode = cpu.mode === 'user' ? 'supervisor' : 'user'),
];

class Processor {
  a = 0;
  b = 0;
  pc = 0;
  address = 0;
  cycleCount = 0;
  isZero = false;
  hasCarry = false;
  mode = 'user';

  /** @param {Uint8Array} memory */
  constructor(memory) {
    this.memory = memory;
    this.cycles = INSTRUCTIONS.map((_, opcode) => 4 + (opcode % 3));
    /** @type {((cpu: Processor, address: number) => number)[]} */
    this.readers = Array.from({ length: 256 }, (_, page) => (page < 0xf0 ? (cpu, address) => cpu.memory[address] : (cpu) => cpu.cycleCount & 0xff));
  }

  /** @param {number} address */
  read(address) {
    return this.readers[address >> 8](this, address);
  }

  /** @param {number} address @param {number} byte */
  write(address, byte) {
    switch (address >> 14) {
      case 2:
        this.memory[address] = byte;
        break;
      case 3:
        if (this.mode === 'supervisor') this.memory[address] = byte;
    }
  }

  fetch() {
    const byte = this.read(this.pc);
    this.pc = (this.pc + 1) & 0x7fff;
    return byte;
  }

  /** @param {number} operand */
  add(operand) {
    const sum = this.a + operand;
    this.hasCarry = sum > 0xff;
    this.isZero = (this.a = sum & 0xff) === 0;
  }
}

export function setup() {
  const random = seeded(9);
  return new Processor(Uint8Array.from({ length: 0x10000 }, () => random(256)));
}

/** @param {Processor} cpu */
export function turn(cpu) {
  for (let i = 0; i < 50_000; i++) {
    const opcode = cpu.fetch() % INSTRUCTIONS.length;
    INSTRUCTIONS[opcode](cpu);
    cpu.cycleCount = (cpu.cycleCount + cpu.cycles[opcode]) & 0xffffff;
  }
}

/** @param {Processor} cpu */
export const output = (cpu) => [cpu.a, cpu.pc, cpu.cycleCount];
