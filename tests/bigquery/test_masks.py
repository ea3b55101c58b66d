"""The useful masks and `k_anonymity` on the emulator, with each statement put to ZetaSQL."""

import pytest

from tests.bigquery.test_erasure import assert_valid
from tests.projects import MON
from tests.test_masks_in_a_run import MODELS, assert_spans_are_kept, describe_clinic
from tests.test_singling_out import describe_members, exported

pytestmark = pytest.mark.bigquery


def test_shifts_fakes_and_blanked_exports(project, emulated, traffic):
    emulated()
    start = len(traffic.requests)
    describe_clinic(project)
    describe_members(project)
    for name in ("datapool/letters", "datapool/own_fakes"):
        project.model(name, MODELS[name])
    project.run()
    assert_spans_are_kept(project)
    fakes = project.values("select sent_to from datapool.own_fakes order by 1")
    assert fakes == project.values("select email_fake from datapool.patients order by 1")
    assert exported(project, "members", "city") == {("Leeds",): 6, ("York",): 5, ("",): 5}
    assert project.manifest("orders", MON)["singling_out"]["alone"] == 1
    assert_valid(traffic.queries(start))
