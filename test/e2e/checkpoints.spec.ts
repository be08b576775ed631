import { expectPresentable, fromMenu, openTab, press, rows, submit } from './support/console.ts';
import { expect, test } from './support/fixture.ts';
import { box, button, expectHealth } from './support/screens.ts';

test('a checkpoint is saved, returned to after a question, and deleted', async ({ page }) => {
  const dialog = page.getByRole('dialog');
  await press(page, 'Create Starter');
  await expectHealth(page, 'Running');
  await openTab(page, 'Storage');
  await press(page, 'Save checkpoint');
  await box(page, 'Name').fill('not good');
  const save = dialog.getByRole('button', { name: 'Save checkpoint' });
  await save.press('Enter');
  await expect(dialog).toContainText('1 to 63 letters');
  await expect(save).toBeFocused();
  await box(page, 'Name').fill('good');
  await submit(page, 'Save checkpoint');
  await expect(rows(page, 'Checkpoints')).toHaveText([/^good.*Settings only/]);
  await expectPresentable(page);

  await press(page, 'Reset to good');
  await expect(dialog).toContainText('are discarded');
  await submit(page, 'Reset cluster');
  await expect(button(page, 'Reset to good')).toBeEnabled();
  await fromMenu(page, 'Actions for good', 'Delete');
  await submit(page, 'Delete checkpoint');
  await expect(page.getByText('No checkpoints yet')).toBeVisible();
});
