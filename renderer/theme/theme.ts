import { alpha, createTheme, type CSSVariablesResolver, type MantineColorsTuple } from '@mantine/core';
import { COLORS } from './palette.ts';
import classes from './theme.module.css';

const CLOSE_BUTTON = { closeButtonProps: { 'aria-label': 'Close' } };

export const theme = createTheme({
  colors: COLORS,
  primaryColor: 'sea',
  primaryShade: 7,
  black: '#14202e',
  defaultRadius: 'md',
  radius: { xs: '3px', sm: '5px', md: '8px', lg: '12px', xl: '20px' },
  cursorType: 'pointer',
  respectReducedMotion: true,
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSizes: { xs: '12px', sm: '13.5px', md: '14px', lg: '16px', xl: '20px' },
  headings: {
    fontWeight: '620',
    sizes: {
      h1: { fontSize: '24px', lineHeight: '1.25' },
      h2: { fontSize: '15px', lineHeight: '1.4' },
      h3: { fontSize: '14px', lineHeight: '1.4' },
      h4: { fontSize: '13px', lineHeight: '1.4' },
    },
  },
  components: {
    Alert: { defaultProps: { radius: 'lg' }, classNames: { root: classes.alert, message: classes.alertMessage } },
    Badge: { defaultProps: { variant: 'light', radius: 'sm' }, classNames: { root: classes.badge } },
    Button: { classNames: { root: classes.button } },
    Checkbox: { defaultProps: { radius: 'sm' } },
    Drawer: {
      defaultProps: { position: 'right', ...CLOSE_BUTTON },
      classNames: { content: classes.drawer, title: classes.dialogTitle, overlay: classes.overlay },
    },
    Input: { classNames: { input: classes.input } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Modal: {
      defaultProps: { centered: true, radius: 'lg', padding: 'lg', ...CLOSE_BUTTON },
      classNames: { content: classes.dialog, title: classes.dialogTitle, overlay: classes.overlay },
    },
    Notification: { defaultProps: { withBorder: true, ...CLOSE_BUTTON } },
    Paper: { defaultProps: { radius: 'lg' }, classNames: { root: classes.surface } },
    SegmentedControl: { defaultProps: { withItemsBorders: false }, classNames: { label: classes.segment } },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Table: { defaultProps: { verticalSpacing: 9, horizontalSpacing: 'md' }, classNames: { table: classes.table } },
    Tabs: { classNames: { list: classes.tabList, tab: classes.tab } },
    Tooltip: {
      defaultProps: { openDelay: 250, multiline: true, maw: 340, fz: 'xs', events: { hover: true, focus: true } },
    },
  },
});

/** Mantine's own tints turn muddy on navy. */
function darkTints([name, shades]: [string, MantineColorsTuple]): [string, string][] {
  return [
    [`--mantine-color-${name}-light`, alpha(shades[5], 0.17)],
    [`--mantine-color-${name}-light-hover`, alpha(shades[5], 0.26)],
    [`--mantine-color-${name}-light-color`, shades[3]],
  ];
}

/** The text colours here replace defaults that fall short of WCAG AA. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': 'var(--mantine-color-gray-7)',
    '--mantine-color-placeholder': 'var(--mantine-color-gray-6)',
    '--mantine-color-error': 'var(--mantine-color-red-7)',
  },
  dark: {
    ...Object.fromEntries(Object.entries(COLORS).flatMap(darkTints)),
    '--mantine-color-error': 'var(--mantine-color-red-4)',
  },
});
