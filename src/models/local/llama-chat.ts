// Puts one question to a loaded model, in node-llama-cpp's terms.
import { NO_USAGE, type ReplyBlock } from '../../core/reply.ts';
import type { ToolSpec } from '../../core/tool.ts';
import { type Answer, argumentsOf, newCallId } from '../protocols/wire.ts';
import type { Chat, ChatItem, FunctionCall, Functions, Schema } from './llama-api.ts';
import type { Question } from './messages.ts';

const LEAST_ROOM = 256;
const MOST_OUTPUT = 8192;
/** A small model can think in circles, and on a CPU that takes minutes. */
const MOST_THOUGHT = 1024;
/** As Qwen advises for code. Without sampling, small models repeat themselves. */
const SAMPLING = { temperature: 0.6, topP: 0.95, topK: 20 };

export class TooLong extends Error {}

/** The engine's grammar knows `oneOf` only, and makes the model write every property, so optional ones may be null. */
function forGrammar({ anyOf, required, ...schema }: Schema): Schema {
  const choices = (anyOf ?? schema.oneOf) as Schema[] | undefined;
  if (choices) return { ...schema, oneOf: choices.map(forGrammar) };
  if (schema.items) return { ...schema, items: forGrammar(schema.items as Schema) };
  if (!schema.properties) return schema;
  const properties = Object.entries(schema.properties as Record<string, Schema>).map(([name, property]) => {
    const isRequired = Array.isArray(required) && required.includes(name);
    return [name, isRequired ? forGrammar(property) : { oneOf: [{ type: 'null' }, forGrammar(property)] }];
  });
  return { ...schema, properties: Object.fromEntries(properties) };
}

function functionsOf(tools: readonly ToolSpec[]): Functions | undefined {
  const entries = tools.map(({ name, description, parameters }) => [
    name,
    { description, params: forGrammar(parameters) },
  ]);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

/** The model's turn goes on until the user speaks. */
function openModelTurn(items: ChatItem[]): (string | FunctionCall)[] {
  const last = items.at(-1);
  if (last?.type === 'model') return last.response;
  const response: (string | FunctionCall)[] = [];
  items.push({ type: 'model', response });
  return response;
}

/** Returns the reply's calls by their IDs, since each must later hold its own result. */
function addReply(items: ChatItem[], blocks: ReplyBlock[]): Map<string, FunctionCall> {
  const calls = new Map<string, FunctionCall>();
  for (const block of blocks) {
    if (block.type === 'text') openModelTurn(items).push(block.text);
    if (block.type !== 'call') continue;
    const call: FunctionCall = {
      type: 'functionCall',
      name: block.name,
      params: argumentsOf(block.arguments),
      result: '',
      startsNewChunk: calls.size === 0,
    };
    calls.set(block.id, call);
    openModelTurn(items).push(call);
  }
  return calls;
}

/** Many chat templates insist that roles alternate. */
function addMessage(items: ChatItem[], text: string): void {
  const last = items.at(-1);
  if (last?.type === 'user') last.text += `\n\n${text}`;
  else items.push({ type: 'user', text });
}

function chatHistoryOf({ system, history }: Question): ChatItem[] {
  const items: ChatItem[] = [{ type: 'system', text: system }];
  let calls = new Map<string, FunctionCall>();
  for (const item of history) {
    if (item.type === 'message') addMessage(items, item.text);
    else if (item.type === 'reply') calls = addReply(items, item.blocks);
    else {
      const call = calls.get(item.call_id);
      if (call) call.result = item.text;
    }
  }
  openModelTurn(items);
  return items;
}

interface Asking {
  thinks: boolean;
  signal: AbortSignal;
  onTextChunk(piece: string): void;
}

export async function answerWith(chat: Chat, question: Question, { thinks, ...asking }: Asking): Promise<Answer> {
  const { sequence, chatWrapper, model } = chat;
  const chatHistory = chatHistoryOf(question);
  const functions = functionsOf(question.tools);
  const { contextText } = chatWrapper.generateContextState({ chatHistory, availableFunctions: functions });
  const input_tokens = contextText.tokenize(model.tokenizer).length;
  // The engine would make room by dropping old turns in silence, so it is never let near the end of its context.
  const room = sequence.contextSize - input_tokens - LEAST_ROOM / 2;
  if (room < LEAST_ROOM) {
    throw new TooLong(`the prompt has ${input_tokens} tokens, and the context holds ${sequence.contextSize}`);
  }
  const usedBefore = sequence.tokenMeter.usedOutputTokens;
  const { response, functionCalls, metadata } = await chat.generateResponse(chatHistory, {
    ...asking,
    ...SAMPLING,
    functions,
    maxTokens: Math.min(room, MOST_OUTPUT),
    budgets: { thoughtTokens: thinks ? MOST_THOUGHT : 0, includeCurrentResponse: false },
    contextShift: { size: 1 },
  });
  const blocks: ReplyBlock[] = response ? [{ type: 'text', text: response }] : [];
  for (const { functionName: name, params } of functionCalls ?? []) {
    const json = JSON.stringify(params ?? {}, (_key, value) => value ?? undefined);
    blocks.push({ type: 'call', id: newCallId(), name, arguments: json });
  }
  const usage = { ...NO_USAGE, input_tokens, output_tokens: sequence.tokenMeter.usedOutputTokens - usedBefore };
  return { blocks, stop: metadata.stopReason === 'maxTokens' ? 'cut' : 'end', usage };
}
