import { useState } from 'react';
import { ACTION_NAMES } from '../../shared/actions';
import type { Status } from '../../shared/console/app';
import { count } from '../../shared/count';
import { authorityOf } from '../../shared/intent-uri';
import { SECOND } from '../../shared/limits';
import type { Settings } from '../../shared/settings';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { useSettingsForm } from './use-settings-form';

const AUTHORITIES = [...new Set(ACTION_NAMES.map(authorityOf))];

const retentionOf = ({
  retentionDays: days,
  retentionMiB: size,
}: Partial<Record<'retentionDays' | 'retentionMiB', string>>) => ({
  ...(days !== undefined && { retentionDays: Number(days) || null }),
  ...(size !== undefined && { retentionMiB: Number(size) || null }),
});

export function Retention({ settings }: { settings: Settings }) {
  const { stored, edits, edit, save } = useSettingsForm(settings, retentionOf);
  const { retentionDays, retentionMiB } = { ...stored, ...retentionOf(edits) };
  const [confirming, setConfirming] = useState(false);
  const close = () => setConfirming(false);
  const changed = retentionDays !== settings.retentionDays || retentionMiB !== settings.retentionMiB;
  const tighter =
    (retentionDays ?? Infinity) < (settings.retentionDays ?? Infinity) ||
    (retentionMiB ?? Infinity) < (settings.retentionMiB ?? Infinity);
  const pruned = prunedBy(settings);
  return (
    <Section
      title="Retention"
      description="Pruning deletes records for good. It leaves a signed marker, and the rest still verifies."
    >
      <Form onSubmit={() => (tighter ? setConfirming(true) : save.run())}>
        <div className="panel preferences">
          <Field
            label="Days to keep records"
            hint="Leave it empty to keep them at any age."
            type="number"
            placeholder="No limit"
            min={1}
            max={36_500}
            value={edits.retentionDays ?? retentionDays ?? ''}
            onChange={({ target }) => edit({ retentionDays: target.value })}
          />
          <Field
            label="Largest size, in MiB"
            hint="The oldest records go first. At least 16."
            type="number"
            placeholder="No limit"
            min={16}
            max={10_000_000}
            value={edits.retentionMiB ?? retentionMiB ?? ''}
            onChange={({ target }) => edit({ retentionMiB: target.value })}
          />
          <div className="panel-row">
            <span className="grow" role="status">
              {pruned ? `On: records ${pruned} are deleted.` : 'Off: every record is kept.'}
            </span>
            <Button type="submit" disabled={!changed} busy={save.busy}>
              Set retention
            </Button>
          </div>
        </div>
      </Form>
      <Failure of={save} />
      {confirming && (
        <Dialog title="Delete old records for good?" onClose={close}>
          <p>
            From now on, Reins deletes records {prunedBy({ retentionDays, retentionMiB })}. They cannot be
            brought back. Export a bundle from Traces first if you may need them.
          </p>
          <div className="cluster end">
            <Button onClick={close}>Cancel</Button>
            <Button
              variant="danger"
              onClick={() => {
                close();
                save.run();
              }}
            >
              Delete old records
            </Button>
          </div>
        </Dialog>
      )}
    </Section>
  );
}

function prunedBy({ retentionDays, retentionMiB }: Pick<Settings, 'retentionDays' | 'retentionMiB'>): string {
  return [
    retentionDays && `older than ${count(retentionDays, 'day')}`,
    retentionMiB && `beyond ${retentionMiB} MiB`,
  ]
    .filter(Boolean)
    .join(' or ');
}

export function SlowAlerts({ settings }: { settings: Settings }) {
  const { stored, edits, edit, save, saved } = useSettingsForm<Record<string, string>>(settings, (typed) => {
    const slowMs = { ...settings.slowMs };
    for (const [authority, seconds] of Object.entries(typed))
      slowMs[authority] = Math.round(Number(seconds) * SECOND);
    return { slowMs: Object.fromEntries(Object.entries(slowMs).filter(([, ms]) => ms > 0)) };
  });
  return (
    <Section
      title="Slow actions"
      description="Reins alerts you when an authority’s P95 passes its threshold."
    >
      <Form onSubmit={save.run}>
        <div className="panel preferences">
          {[...new Set([...AUTHORITIES, ...Object.keys(settings.slowMs)])].map((authority) => (
            <Field
              key={authority}
              label={`P95 of ${authority}, in seconds`}
              type="number"
              placeholder="No alert"
              min={0.001}
              step="any"
              value={edits[authority] ?? ((stored.slowMs[authority] ?? 0) / SECOND || '')}
              onChange={({ target }) => edit({ [authority]: target.value })}
            />
          ))}
          <div className="panel-row">
            <span className="grow text-good" role="status">
              {saved && 'Thresholds set.'}
            </span>
            <Button type="submit" busy={save.busy}>
              Set thresholds
            </Button>
          </div>
        </div>
      </Form>
      <Failure of={save} />
    </Section>
  );
}

export function Telemetry({ telemetryEndpoint }: Pick<Status, 'telemetryEndpoint'>) {
  return (
    <Section title="OpenTelemetry">
      {telemetryEndpoint ? (
        <p>
          On: the trail is sent over OTLP to <SafeText text={telemetryEndpoint} />.
        </p>
      ) : (
        <p>
          Off. To send the trail to a collector, start Reins with{' '}
          <code className="safe-text">OTEL_EXPORTER_OTLP_ENDPOINT</code> set.
        </p>
      )}
    </Section>
  );
}
