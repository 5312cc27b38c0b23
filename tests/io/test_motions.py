import pytest
from numpy.testing import assert_allclose

import risknb as rn
from risknb.fragility import read_motion

HEADER = "DATABASE RECORD\nA quake, 1/2/2000, a station\nACCELERATION TIME SERIES IN UNITS OF G\n"
PEER = HEADER + "NPTS=   3, DT=   .0200 SEC,\n  .1000E+00-.2500E+00\n  .5000E-01\n"


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        (PEER, None),
        (PEER.replace("\n", "\r\n") + " 0.0 0.0\n", None),
        (HEADER + "3  0.0200  NPTS, DT\n0.1 -0.25 0.05", None),
        ("0 0.1\n0.02   -0.25\n\n0.04\t5e-2\n", "g"),
        ("time (s),acceleration (g)\n0,0.1\n0.02,-0.25\n0.04,0.05\n", None),
        ("Time (ms),Acc (g)\n0,0.1\n20,-0.25\n40,0.05\n", None),
        ("t_ms a_g\n0 0.1\n20 -0.25\n40 0.05\n", None),
        ("Magnitude (Ms) 6.9\ntime (s),a (g)\n0,0.1\n0.02,-0.25\n0.04,0.05\n", None),
        ("A title\nt;a [cm/s²]\n0;98,0665\n0,02;-245,16625\n0,04;49,03325\n", None),
        ("# in m/s^2\n1.00\t0.980665\n1.02\t-2.4516625\n1.04\t0.4903325\n", None),
    ],
)
def test_every_layout_gives_the_same_record(write, text, unit):
    motion = read_motion(write(text), unit)
    assert_allclose(motion.acceleration, [0.1, -0.25, 0.05])
    assert motion.time_step == 0.02


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 0.1\n0.02 0.2\n", "unit="),
        ("t a_g\n0 0.1\n0.02 0.2\n0.04 0.1\n0.08 0\n", "from 0.04 to 0.08"),
        ("t a_g\n0 0.1\n0.02 NaN\n0.04 0\n", "Line 3"),
        ("t a_g\n0 NaN\n0.02 0.1\n0.04 0\n", "Line 2"),
        ("t a_g\nn/a 0.3\n0.02 0.1\n0.04 0\n", "Line 2"),
        ("t a_g\n0 0.1 0.3\n", "Line 2"),
        ("t a_g\n1e9990 0.1\n0.02 0.1\n0.04 0\n", "Line 2"),
        (PEER.replace(".0200", "1e-320"), "time_step is 1e-320"),
        (PEER.replace(".5000E-01", "1e308"), "Line 6"),
        (PEER.replace(".5000E-01", "1e9"), "Check its unit"),
        ("no numbers\n", "0 samples"),
        (PEER.replace("=   3", "=   4"), "4 points, but it holds 3"),
        (PEER.replace("=   3", "=   2"), "2 points, but it holds 3"),
        (PEER.replace("ACCELERATION", "VELOCITY"), "holds a velocity"),
    ],
)
def test_a_file_that_is_no_record_is_explained(write, text, message):
    with pytest.raises(rn.RisknbError, match=message):
        read_motion(write(text))


def test_el_centro_is_read_whole(shared):
    motion = read_motion(shared / "data" / "seismic" / "RSN6_IMPVALL.I_I-ELC180.AT2")
    assert (len(motion.acceleration), motion.time_step) == (5372, 0.01)
    assert motion.acceleration[[0, -1]].tolist() == [0.9984852e-03, -0.1790158e-03]
    assert motion.name.startswith("Imperial Valley-02")
