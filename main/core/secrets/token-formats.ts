import { matchesIn, type Span, spanOf } from './span';
import { lookOf } from './value-looks';

/** Formats that are never anything but a credential. Nothing here can match a shell's or a language's syntax. */
const FORMATS = {
  '1Password': /ops_ey[A-Za-z\d+/]{100,2000}/,
  Age: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  'Anthropic, OpenAI, OpenRouter': /sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,255}|[A-Za-z\d]{32,255})/,
  Atlassian: /ATATT3[\w=-]{100,400}/,
  AWS: /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  Cloudflare: /cf(?:k|ut|at)_[A-Za-z\d]{48}/,
  Databricks: /dapi[a-f\d]{32}\b/,
  DigitalOcean: /do[opr]_v1_[a-f\d]{64}/,
  Docker: /dckr_pat_[\w-]{27,64}/,
  Figma: /figd_[\w-]{40,200}/,
  GitHub: /gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{40,255}/,
  GitLab: /gl(?:pat|rt|dt|ptt)-[\w-]{20,255}/,
  Google: /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,2000}/,
  Grafana: /glc_[A-Za-z\d+/]{32,400}|glsa_[A-Za-z\d]{32}_[a-f\d]{8}/,
  Groq: /gsk_[A-Za-z\d]{52}/,
  'Hugging Face': /hf_[A-Za-z\d]{34}/,
  Linear: /lin_api_[A-Za-z\d]{32,128}/,
  Notion: /ntn_\d{11}[A-Za-z\d]{35}/,
  npm: /npm_[A-Za-z\d]{36}/,
  PyPI: /pypi-AgE[\w-]{50,400}/,
  SendGrid: /SG\.[\w-]{22}\.[\w-]{43}/,
  Shopify: /shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,64}/,
  Slack: /x(?:ox[abeoprs]|app)-\d[\w-]{10,255}|T[A-Z\d]{8,12}\/B[A-Z\d]{8,12}\/[A-Za-z\d]{24}/,
  Stripe: /[sr]k_live_[A-Za-z\d]{16,255}|whsec_[A-Za-z\d]{32,128}/,
  Tailscale: /tskey-[a-z]{2,20}-\w{8,40}-\w{16,60}/,
  Vault: /hv[sbr]\.[\w-]{90,300}/,
  Vercel: /vc[piark]_[A-Za-z\d]{40,60}/,
};

const alternatives = Object.values(FORMATS).map(({ source }) => source);
const TOKENS = new RegExp(`\\b(?:${alternatives.join('|')})|(?:reins|plg_page|plg_agent)_[\\w-]{32}`, 'g');
const JWT = /(?<![\w-])eyJ[\w-]{8,4096}\.eyJ[\w-]{8,8192}\.[\w-]{16,2048}/g;
const URL_PASSWORD = /(:\/\/[\w.%+~@-]{0,128}:)([\w.%+~!*=,^$-]{1,256})(?=@)/g;

export const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
/** The body may have real line breaks, escaped ones as in JSON, or be a row of quoted strings. */
const PRIVATE_KEY = new RegExp(
  String.raw`(${KEY_HEADER.source})((?:[\w+/=\s:,."']|\\[rn/]|-(?!---)){1,16384})`,
  'g',
);

export function findTokens(text: string): Span[] {
  return matchesIn(text, TOKENS)
    .filter(([token]) => !token.endsWith('EXAMPLE'))
    .map(({ index, 0: token }) => spanOf(index, token, 'token'));
}

export function findSignedTokens(text: string): Span[] {
  if (!text.includes('.eyJ')) return [];
  return [...text.matchAll(JWT)].map(({ index, 0: token }) => spanOf(index, token, 'token'));
}

export function findUrlPasswords(text: string): Span[] {
  if (!text.includes('://')) return [];
  return [...text.matchAll(URL_PASSWORD)].flatMap(({ index, 1: before = '', 2: password = '' }) =>
    lookOf(password) === 'placeholder' || /^\$\w+$/.test(password)
      ? []
      : spanOf(index + before.length, password, 'password'),
  );
}

/** Only long runs of base64 count, so that no command can hide in a fake key. */
export function findPrivateKeys(text: string): Span[] {
  if (!text.includes('PRIVATE KEY')) return [];
  return [...text.matchAll(PRIVATE_KEY)].flatMap(({ index, 1: header = '', 2: body = '' }) => {
    // In a diff, the plus sign that starts each line is no part of the key.
    const runs =
      text[index - 1] === '+' ? /(?<!\\)(?!^\+)[A-Za-z\d+/]{20,}=*/gm : /(?<!\\)[A-Za-z\d+/]{20,}=*/g;
    return [...body.matchAll(runs)]
      .filter(([run]) => run.length >= 60 || /[\d+/]/.test(run) || lookOf(run) === 'random')
      .map((run) => spanOf(index + header.length + run.index, run[0], 'private-key'));
  });
}
