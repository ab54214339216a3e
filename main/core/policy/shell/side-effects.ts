import type { SyntaxNode, Word } from 'unbash';
import { isOwnVariable } from './naming';

const isPlainIndex = (word: Word | undefined) => !word || /^\s*(-?\d+|[@*])$/.test(word.text);
const EVALUATES = 'Bash evaluates a value here, and a value can hold a command.';

/** Syntax that can set a variable or run a command without being one, and why. */
export function sideEffectOf(node: SyntaxNode): { text: string; why: string } | undefined {
  switch (node.type) {
    case 'ArithmeticExpansion':
      return /^\$\(\([\d\s+*/%()<>-]*\)\)$/.test(node.text) ? undefined : { text: node.text, why: EVALUATES };
    case 'ArithmeticCommand':
      return { text: `((${node.body}))`, why: EVALUATES };
    case 'ArithmeticFor':
      return { text: 'for ((…))', why: EVALUATES };
    case 'TestUnary':
      return /^-[vR]$/.test(node.operator) ? { text: `[[ ${node.operator} … ]]`, why: EVALUATES } : undefined;
    case 'ParameterExpansion': {
      const { operation, text } = node;
      if (operation?.type === 'Default' && operation.operator.endsWith('=')) {
        return { text, why: `It sets ${node.parameter}.` };
      }
      const evaluates =
        node.prefix === '!' ||
        !isPlainIndex(node.index) ||
        operation?.type === 'Transform' ||
        operation?.type === 'Unknown' ||
        (operation?.type === 'Slice' && !(isPlainIndex(operation.offset) && isPlainIndex(operation.length)));
      return evaluates ? { text, why: EVALUATES } : undefined;
    }
    case 'For':
    case 'Select': {
      const name = node.name.text;
      return isOwnVariable(name) ? undefined : { text: `${name}=…`, why: `The loop sets ${name}.` };
    }
    case 'Function':
      return { text: `${node.name.text}()`, why: 'A function can take the place of a program.' };
    case 'Coproc':
      return { text: 'coproc', why: 'It sets variables and leaves a process running.' };
    default:
      return undefined;
  }
}
