import './traces.css';
import { mayCall } from '../console/store';
import { Screen } from '../ui/screen';
import { ViewTabs } from '../ui/view-tabs';
import { BundleBanner, OpenBundleButton } from './bundle';
import { ChainButton } from './chain-state';
import { EventList } from './event-list';
import { ExportButton } from './export-dialog';
import { FilterBar } from './filter-bar';
import { Overview } from './overview';
import { TeamChainsButton } from './team-chains';
import { TraceDetail } from './trace-detail';
import { TraceTable } from './trace-table';
import { TABS, useTrailView } from './trail-view';

export function TracesScreen() {
  const { tab, filter, openId, bundle } = useTrailView();
  const { from, to, person, device } = filter;
  const ofEvents = { from, to, person, device };
  const question = JSON.stringify([bundle?.id, filter]);
  const actions = !bundle && (
    <div className="line trail-actions">
      {mayCall('verifyChain') && <ChainButton />}
      {mayCall('trailAlerts') && <TeamChainsButton />}
      {mayCall('openBundle') && <OpenBundleButton />}
      {mayCall('startExport') && <ExportButton filter={tab === 'Events' ? ofEvents : filter} />}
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
        {tab === 'Events' && <EventList key={question} filter={ofEvents} />}
        {tab === 'Overview' && <Overview filter={filter} />}
      </div>
    </Screen>
  );
}
