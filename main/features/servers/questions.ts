import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import type { Answers } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import type { Block } from '../../../shared/preview';
import { randomId } from '../../base/digest';
import { credentialUrl } from '../../base/net/credential-url';
import type { Executor, Operation, Run } from '../../core/gate/executor';
import type { Host } from '../host';
import { checkAnswers, fieldsOf } from './form-schema';

interface Question {
  server: string;
  params: ElicitRequestParams;
  /** It is known which call the question belongs to. */
  certain: boolean;
  answers?: Answers;
}

/** What servers ask of the person during a call. Each question is a child of that call, with a card of its own. */
export class Questions {
  private readonly open = new Map<string, Question & { sessionId?: string }>();

  constructor(private readonly host: Host) {}

  async put(asked: Question, run: Run, signal: AbortSignal): Promise<ElicitResult> {
    const [id, question] = [randomId(), { ...asked, sessionId: run.sessionId }];
    this.open.set(id, question);
    try {
      const { status, code } = await run.invoke(
        createIntent('mcp/question/ask', { server: asked.server, question: id }),
        signal,
      );
      if (status === 'ok') return { action: 'accept', content: question.answers };
      return { action: code === 'REVIEWER_DENIED' || code === 'POLICY_DENIED' ? 'decline' : 'cancel' };
    } finally {
      this.open.delete(id);
    }
  }

  readonly ask: Executor<'mcp/question/ask'> = ({ server, question: id }, { session }) => {
    const question = this.open.get(id);
    if (question?.server !== server || question.sessionId !== session.id)
      throw new ReinsError('NOT_FOUND', `${server} is not asking that.`);
    const alwaysAsk = [{ reason: 'Only a person can answer what a server asks.' }];
    return {
      summary: `pass on a question from ${server}`,
      parts: [{ action: 'mcp/question/ask', kind: 'other', fields: { server: [server] }, alwaysAsk }],
      prepare: () => this.operationOf(question),
    };
  };

  private operationOf(question: Question): Operation {
    const { server, params, certain } = question;
    const asked: Block[] = [
      { kind: 'code', label: `${server} asks, in its own words`, text: params.message },
    ];
    if (!certain)
      asked.push({
        kind: 'warning',
        text: `Several calls to ${server} are under way, and it does not say which this is about.`,
      });

    if (params.mode === 'url') {
      const url = new URL(params.url);
      credentialUrl(url.origin);
      const label = this.host.openInBrowser
        ? `Approving opens ${url.host} in your browser`
        : `Open this at ${url.host}, and then approve`;
      return {
        preview: () => [...asked, { kind: 'code', label, text: url.href }],
        run: async () => {
          await this.host.openInBrowser?.(url.href);
          return {};
        },
      };
    }
    const take = (answers: Answers) => {
      checkAnswers(params.requestedSchema, answers);
      question.answers = answers;
    };
    return {
      preview: () => [
        ...asked,
        {
          kind: 'warning',
          text: `Approving sends your answers to ${server}. Never enter a password or a key here.`,
        },
      ],
      form: { fields: fieldsOf(params.requestedSchema), take },
      run: () => ({
        output: [{ kind: 'code', label: 'Answers', text: JSON.stringify(question.answers, null, 2) }],
      }),
    };
  }
}
