import './traces.css';
import { Screen } from '../ui/screen';
import { ViewTabs } from '../ui/view-tabs';
import { BundleBanner, OpenBundleButton } from './bundle';
import { ChainButton } from './chain-state';
import { EventList } from './event-list';
import { ExportButton } from './export-dialog';
import { FilterBar } from './filter-bar';
import { Overview } from './overview';
import { TraceDetail } from './trace-detail';
import { TraceTable } from './trace-table';
import { TABS, useTrailView } from './trail-view';

export function TracesScreen() {
  const { tab, filter, openId, bundle } = useTrailView();
  const { from, to } = filter;
  const question = JSON.stringify([bundle?.id, filter]);
  const actions = !bundle && (
    <div className="line trail-actions">
      <ChainButton />
      <OpenBundleButton />
      <ExportButton filter={tab === 'Events' ? { from, to } : filter} />
    </div>
  );
  return (
    <Screen title="Traces" layout="split" actions={actions}>
      <div className="trail">
        {bundle && <BundleBanner bundle={bundle} />}
        <ViewTabs views={TABS} current={tab} onChange={(next) => useTrailView.setState({ tab: next })} />
        <FilterBar />
        {tab === 'Actions' && (
          <div className="split">
            <TraceTable key={question} filter={filter} />
            {openId && <TraceDetail key={openId} id={openId} />}
          </div>
        )}
        {tab === 'Events' && <EventList key={question} from={from} to={to} />}
        {tab === 'Overview' && <Overview filter={filter} />}
      </div>
    </Screen>
  );
}
