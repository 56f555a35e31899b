import copyreg

import numpy as np

from irispbt.errors import NoIrisError


def test_a_problem_keeps_no_frames_however_exceptions_are_set_to_be_pickled(segmenter, monkeypatch):
    """Dask registers such a reducer for every exception."""
    monkeypatch.setitem(copyreg.dispatch_table, NoIrisError, lambda error: (lambda: error, ()))
    [eye] = segmenter.track([np.full((480, 640), 128, np.uint8)])
    assert (eye.problem.reason, eye.problem.__traceback__, eye.problem.__context__) == ("not_found", None, None)
    assert str(eye.problem).startswith("No iris was found.")
