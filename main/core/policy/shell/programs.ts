import { flags, type Flags } from './options';

export interface Program {
  flags: Flags;
  /** What its operands are: files whose content it reads, files that it only looks up, or text. */
  operands: 'read' | 'name' | 'text';
  /** An operand past this many would be an output. */
  most?: number;
  /** What a text operand must look like. */
  shape?: RegExp;
}

const reads = (table: string, most?: number): Program => ({ flags: flags(table), operands: 'read', most });
const names = (table: string): Program => ({ flags: flags(table), operands: 'name' });
const text = (table: string, shape?: RegExp): Program => ({ flags: flags(table), operands: 'text', shape });

const WINDOW = '-# -qv -cn= --bytes= --lines= --quiet --silent --verbose';
const CHECKSUM = reads('-bt --binary --text --tag');
const PROGRAM_NAME = /^\w[\w.+-]*$/;

/** Programs that only read, given no flags but these. `options.ts` explains the notation. */
export const PROGRAMS = new Map<string, Program>(
  Object.entries({
    ls: names(`-1aAbBcCdfFgGhiklmnopqQrRsStuUvxX --all --almost-all --classify --color? --directory --full-time
      --group-directories-first --human-readable --inode --recursive --reverse --size --sort= --time-style=`),
    // To tree, `-Lo 1 x` is `-L 1 -o x`.
    tree: names(
      `-adfhiprstuCDFn -ILP+ --dirsfirst --du --gitignore --noreport --prune --charset= --filelimit=`,
    ),
    du: names(
      `-abchkmsx -d= --all --apparent-size --exclude= --human-readable --max-depth= --summarize --total`,
    ),
    stat: names('-Lt -c= -f --format= --printf= --dereference --terse'),
    realpath: names('-emqs'),
    readlink: names('-efmn'),
    cat: reads('-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank'),
    head: reads(WINDOW),
    tail: reads(WINDOW),
    tac: reads(''),
    rev: reads(''),
    wc: reads('-clLmw --bytes --chars --lines --max-line-length --words'),
    nl: reads('-p -binsvw= --body-numbering= --number-format= --number-separator= --number-width='),
    sort: reads(`-bcCdfghiMnrRsuVz -kt= --field-separator= --human-numeric-sort --ignore-case --key=
      --numeric-sort --reverse --stable --unique --version-sort`),
    uniq: reads('-cdiuz -fsw= --count --ignore-case --repeated --unique', 1),
    cut: reads('-nsz -bcdf= --bytes= --characters= --complement --delimiter= --fields= --output-delimiter='),
    paste: reads('-s -d= --delimiters= --serial'),
    fold: reads('-bs -w='),
    column: reads('-tx -cos='),
    cmp: reads('-bls -n= --quiet --silent'),
    comm: reads('-123i'),
    file: reads('-bhiL --brief --mime --mime-encoding --mime-type'),
    od: reads('-abcdovx -AjNt='),
    hexdump: reads('-bcCdovx -ns='),
    cksum: reads(''),
    md5sum: CHECKSUM,
    sha1sum: CHECKSUM,
    sha256sum: CHECKSUM,
    sha512sum: CHECKSUM,
    shasum: reads('-bt -a='),
    tr: text('-cCdst --complement --delete --squeeze-repeats'),
    basename: text('-a -s='),
    dirname: text(''),
    seq: text('-w -s=', /^\d{1,6}$/),
    which: text('-a', PROGRAM_NAME),
    type: text('-aptP', PROGRAM_NAME),
    // Any other operand sets the clock.
    date: text('-uR -I? --iso-8601? --rfc-3339= --utc', /^\+/),
    uname: text('-amnoprsv', /^$/),
    whoami: text('', /^$/),
    nproc: text('', /^$/),
    pwd: text('-LP'),
    true: text(''),
    false: text(''),
    ':': text(''),
  }),
);

export const BUILTINS = /^(cd|echo|printf|pwd|true|false|:|test|\[\[?|type|command)$/;

export const GREP = flags(`-# -abcEFGhHiIlLnoPqrRsvwxzZ -ABCem= -f< --after-context= --basic-regexp
  --before-context= --binary-files= --byte-offset --color? --colour? --context= --count --dereference-recursive
  --exclude= --exclude-dir= --extended-regexp --file< --files-with-matches --files-without-match --fixed-strings
  --ignore-case --include= --invert-match --line-buffered --line-number --line-regexp --max-count= --no-filename
  --no-messages --null --only-matching --perl-regexp --quiet --recursive --regexp= --silent --text
  --with-filename --word-regexp`);

export const RIPGREP = flags(`-.0abcFHiIlnNopPqsSuUvwx -ABCegjmMrtT= -f< --after-context= --before-context=
  --byte-offset --case-sensitive --color= --column --context= --count --count-matches --file< --files
  --files-with-matches --files-without-match --fixed-strings --glob= --heading --hidden --iglob= --ignore-case
  --invert-match --json --line-number --line-regexp --max-columns= --max-columns-preview --max-count= --max-depth=
  --max-filesize= --multiline --multiline-dotall --no-config --no-filename --no-heading --no-ignore
  --no-ignore-vcs --no-line-number --no-messages --null --only-matching --pcre2 --pretty --quiet --regexp=
  --replace= --smart-case --sort= --sortr= --stats --text --trim --type= --type-not= --vimgrep --with-filename
  --word-regexp`);

/** At least every name that ripgrep's built-in types match. A type that is not here may match anything. */
export const RIPGREP_TYPES = new Map(
  Object.entries({
    ts: /\.[cm]?tsx?$/,
    typescript: /\.[cm]?tsx?$/,
    js: /\.([cm]?jsx?|vue)$/,
    py: /\.pyi?$/,
    python: /\.pyi?$/,
    rust: /\.rs$/,
    go: /\.go$/,
    java: /\.(java|jspx?|properties)$/,
    css: /\.s?css$/,
    html: /\.(html?|ejs)$/,
    md: /\.(markdown|md\w*|mkdn?)$/,
    markdown: /\.(markdown|md\w*|mkdn?)$/,
    json: /\.(json|sarif|lock)$/,
    yaml: /\.ya?ml$/,
  }),
);

export const DIFF =
  flags(`-abBciNpqrstuwy -UWx= --brief --color? --exclude= --ignore-all-space --ignore-blank-lines
  --ignore-case --ignore-space-change --new-file --recursive --side-by-side --strip-trailing-cr
  --suppress-common-lines --text --unified? --width=`);

export const SED = flags(
  '-Enrsuz -e= -i? --expression= --in-place? --null-data --quiet --regexp-extended --silent',
);
export const XARGS = flags('-0r -ILnPd= --null --no-run-if-empty --max-args= --max-procs=');
export const AWK = flags('-F=');
export const JQ = flags(`-acCejMnrRsS --ascii-output --compact-output --exit-status --indent= --join-output
  --monochrome-output --null-input --raw-input --raw-output --slurp --sort-keys --tab`);

export const FIND_ALONE =
  /^([!(),]|-(not|a|and|o|or|print0?|ls|prune|quit|empty|depth|xdev|true|false|readable|writable|executable))$/;
export const FIND_WITH_VALUE =
  /^-(i?(name|path|wholename|regex)|regextype|type|(max|min)depth|size|[acm](time|min)|newermt|perm|user|group|links|printf)$/;
