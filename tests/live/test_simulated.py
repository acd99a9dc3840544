"""Many experiments on simulated users, through the product's assignment, crediting and interval."""

import pytest

from benchmarks.experiments import DESIGNS, World, experiments, planted, users_asked_for

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("design", DESIGNS)
def test_equal_sides_seldom_get_a_winner_however_often_one_looks(design):
    found = experiments(World(design, 300, days=30, newcomers=0.3), 200)
    assert 200 - found.count("keep going") <= 16


@pytest.mark.parametrize("design", DESIGNS)
def test_a_planted_gain_is_found_at_about_the_size_that_the_report_asks_for(design):
    users = users_asked_for(design, 0.5)
    assert 65 <= experiments(planted(design, 0.5, users), 100).count("a wins") <= 95
