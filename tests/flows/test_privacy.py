import traceback
from pathlib import Path

import pytest
from prefect.client.orchestration import get_client

from sentivote import InputError, SentivoteError
from sentivote.flows.labeling import label_flow
from sentivote.flows.privacy import errors_without_texts
from sentivote.flows.server import prefect_api

CONTACTS = ("priya@example.com", "07700900123")


@pytest.mark.parametrize("content", ["{0},{1}\n1,2\n3,4\n", "{0},{1}\n{0},{1}\n", "a,b\n{0},{0}\n{1},{1}\n"])
def test_prefect_stores_no_cell_of_a_file_that_is_refused(content):
    Path("in.csv").write_text(content.format(*CONTACTS))
    with prefect_api(), get_client(sync_client=True) as client:
        state = label_flow(["in.csv"], {"labelers": ["vader"], "text": ["review"]}, return_state=True)
        stored = client.read_flow_run(state.state_details.flow_run_id)
    assert "InputError" in stored.state.message
    assert not any(contact in stored.model_dump_json() for contact in CONTACTS)


@pytest.mark.parametrize(
    ("error", "kind"),
    [(InputError("No text column.", cells=CONTACTS[0]), InputError), (KeyError(CONTACTS[0]), SentivoteError)],
)
def test_what_may_quote_a_file_is_shown_here_and_left_out_of_the_traceback(capsys, error, kind):
    with pytest.raises(kind) as raised, errors_without_texts():
        raise error from ValueError(CONTACTS[1])
    logged = "".join(traceback.format_exception(raised.value))
    assert not any(contact in logged for contact in CONTACTS)
    assert CONTACTS[0] in capsys.readouterr().err
