import {
  createHashHistory,
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from '@tanstack/react-router';
import { takeTokenFromAddress } from '../api/token.ts';
import { EmptyState, ErrorState, LoadingState } from '../components/states.tsx';
import { cloudPlace } from '../screens/cloud/place.ts';
import ClustersScreen from '../screens/clusters/ClustersScreen.tsx';
import { Shell } from './Shell.tsx';

const root = createRootRoute({ component: Shell });
const getParentRoute = (): typeof root => root;
const FormScreen = lazyRouteComponent(() => import('../screens/form/FormScreen.tsx'));

function withTab(search: Record<string, unknown>): { tab?: string } {
  return typeof search.tab === 'string' ? { tab: search.tab } : {};
}

const routeTree = root.addChildren([
  createRoute({ getParentRoute, path: '/', component: ClustersScreen }),
  createRoute({ getParentRoute, path: '/create', component: FormScreen }),
  createRoute({ getParentRoute, path: '/clusters/$project/$location/$name/edit', component: FormScreen }),
  createRoute({
    getParentRoute,
    path: '/clusters/$project/$location/$name',
    validateSearch: withTab,
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import('../screens/cluster/ClusterScreen.tsx')),
  }),
  createRoute({
    getParentRoute,
    path: '/sample',
    component: lazyRouteComponent(() => import('../screens/sample/SampleScreen.tsx')),
  }),
  createRoute({
    getParentRoute,
    path: '/compare',
    component: lazyRouteComponent(() => import('../screens/compare/CompareScreen.tsx')),
  }),
  createRoute({
    getParentRoute,
    path: '/cloud',
    validateSearch: cloudPlace,
    component: lazyRouteComponent(() => import('../screens/cloud/CloudScreen.tsx')),
  }),
  createRoute({
    getParentRoute,
    path: '/backups',
    component: lazyRouteComponent(() => import('../screens/backups/BackupsScreen.tsx')),
  }),
  createRoute({
    getParentRoute,
    path: '/operations',
    validateSearch: withTab,
    component: lazyRouteComponent(() => import('../screens/operations/OperationsScreen.tsx')),
  }),
  createRoute({
    getParentRoute,
    path: '/settings',
    validateSearch: withTab,
    component: lazyRouteComponent(() => import('../screens/settings/SettingsScreen.tsx')),
  }),
]);

// The token sits where the route goes, so it must leave before the router reads the address.
takeTokenFromAddress();
addEventListener('hashchange', () => takeTokenFromAddress() && location.reload());

export const router = createRouter({
  routeTree,
  history: createHashHistory(),
  defaultPreload: 'intent',
  defaultPendingComponent: () => <LoadingState what="the screen" />,
  defaultErrorComponent: ({ error, reset }) => <ErrorState title="This screen failed" error={error} onRetry={reset} />,
  defaultNotFoundComponent: () => <EmptyState title="There is no such screen">Choose one on the left.</EmptyState>,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
