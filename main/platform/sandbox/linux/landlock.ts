/**
 * A read-only mount does not keep a program from connecting to a socket in it. Landlock can: a command may then reach
 * the sockets that it made itself, and those at or below the paths that come before `--`. A kernel
 * that does not know this right refuses the rules, and nothing runs.
 *
 * The calls are landlock_create_ruleset, landlock_add_rule and landlock_restrict_self, whose numbers are the same on
 * every architecture. Any rule set also forbids moving a file between folders (REFER) unless it allows that.
 */
const SCRIPT = `
my ($refer, $resolve_unix, $path_only) = (1 << 13, 1 << 16, 010000000);
my $handled = pack "Q", $refer | $resolve_unix;
(my $rules = syscall 444, $handled, 8, 0) >= 0 or die "Landlock: $!\\n";
sub allow {
  sysopen my $place, $_[0], $path_only or return;
  # A link could lead to a folder of the machine's.
  return if readlink("/proc/self/fd/" . fileno $place) ne $_[0];
  my $rule = pack "Ql", $_[1], fileno $place;
  syscall(445, $rules, 1, $rule, 0) == 0 or die "Landlock: $!\\n";
}
allow "/", $refer;
while ((my $shared = shift) ne "--") { allow $shared, $resolve_unix }
syscall(446, $rules, 0) == 0 or die "Landlock: $!\\n";
delete $ENV{PERL_BADLANG};
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n";`;

/** What goes before a command to keep it from the host's Unix sockets. */
export const landlocked = (perl: string, shared: string[]) => [perl, '-e', SCRIPT, '--', ...shared, '--'];

/** Perl would otherwise complain of a locale that is not installed. */
export const LANDLOCK_ENV = { PERL_BADLANG: '0' };
