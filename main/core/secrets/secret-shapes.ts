/** Formats that are never anything but a credential. Nothing here can match a shell's or a language's syntax. */
export const TOKEN_FORMATS = [
  /(?:reins|plg_page|plg_agent)_[\w-]{32}/,
  /\b(?:gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{40,255}|glpat-[\w-]{20,255})/,
  /\bsk-(?:(?:ant|proj|svcacct|or)-[\w-]{20,255}|[A-Za-z0-9]{32,255})/,
  /\b[sr]k_live_[A-Za-z0-9]{16,255}/,
  /\bxox[abprs]-\d[\w-]{10,255}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
  /\b(?:npm_[A-Za-z0-9]{36}|hf_[A-Za-z0-9]{34}|pypi-AgE[\w-]{50,400})/,
  /\beyJ(?<![\w-]eyJ)[\w-]{8,4096}\.eyJ[\w-]{8,8192}\.[\w-]{16,2048}/,
];

export const URL_PASSWORD = /(:\/\/[\w.%+~@-]{0,128}:)([\w.%+~!*=,^-]{1,256})(?=@)/g;

/** The body may have real line breaks, or escaped ones as in JSON. */
export const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:[A-Za-z0-9+/=\s:,]|\\[rn]|-(?!--)){1,16384})/g;

export const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD)S?(?![a-z])/i;

/** Names that tell where a secret is or what kind it is, rather than holding one. */
export const ABOUT_A_SECRET =
  /PUBLIC|_(PATH|FILE|DIR|URL|URI|ENDPOINT|NAME|TYPE|HEADER|PREFIX|ALGORITHM)$|^GIT_CONFIG_KEY/i;

/** Stand-ins, and development defaults so common that masking them would mangle ordinary code. */
export const PLACEHOLDER =
  /^(your[-_ ].*|.*[-_ ]here|<.*>|\$\{.*\}|\$[A-Z_]+|%s|(.)\2*|(\w+-)?x{3,}|change[-_]?(me|this)|replace[-_]?me|placeholder|example|dummy|redacted|undefined|todo|pass(wd|word)?|pwd|secret|token|postgres(ql)?|root|admin|guest|test|development|localhost)$/i;
