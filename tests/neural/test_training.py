import numpy as np
import pytest
import torch

from marketloom.core.errors import ModelError
from marketloom.neural.checkpoint import Checkpoint
from marketloom.neural.optimiser import Optimiser
from marketloom.neural.training import Record, Schedule, Validation, train


class Mean:
    """Learns the mean of noisy draws around 1. `fault` may spoil a step's loss."""

    def __init__(self, fault=lambda calls: 1, wanted=1.0):
        self.model = torch.nn.ParameterList([torch.zeros(1)])
        self.parts = {"optimiser": Optimiser([(self.model[0], 0)], 0.1, (0.9, 0.999))}
        self.fault, self.wanted, self.calls = fault, wanted, 0

    def step(self, random):
        self.calls += 1
        loss = (self.model[0] - 1 - random.normal() - torch.randn(1)).square().sum()
        return self.parts["optimiser"].descend(loss * self.fault(self.calls))

    def validate(self, model):
        return Validation((model[0].item() - self.wanted - np.linspace(-0.01, 0.01, 4)) ** 2)

    @property
    def value(self):
        return self.model[0].item()


def interrupt_at(call):
    def fault(calls):
        if calls == call:
            raise KeyboardInterrupt
        return 1

    return fault


def test_the_optimiser_is_adamw_until_a_gradient_jumps():
    ours, theirs = (torch.ones(2, 3, requires_grad=True) for _ in range(2))
    optimiser = Optimiser([(ours, 0.3)], 0.1)
    twin = torch.optim.AdamW([theirs], 0.1, (0.9, 0.99), weight_decay=0.3)
    for _ in range(5):
        optimiser.descend(ours.square().sum())
        twin.zero_grad()
        theirs.square().sum().backward()
        twin.step()
    assert ours.detach().numpy() == pytest.approx(theirs.detach().numpy())
    usual = optimiser.usual_norm.item()
    optimiser.descend(1e6 * ours.square().sum())
    assert ours.grad.norm().item() == pytest.approx(2 * usual)


def test_two_checks_in_a_row_at_the_goal_end_the_run():
    record = train(Mean(), Schedule(400, patience=99, least=100, goal=0.5), 0)
    assert record.kept_step == record.step == 140


def test_resuming_changes_nothing(tmp_path):
    checkpoint, whole, resumed = Checkpoint.of(tmp_path, "run"), Mean(), Mean()
    record = train(whole, Schedule(100, patience=99), 7)
    with pytest.raises(KeyboardInterrupt):
        train(Mean(interrupt_at(43)), Schedule(100, patience=99), 7, checkpoint)
    assert train(resumed, Schedule(100, patience=99), 7, checkpoint) == record
    assert (resumed.value, resumed.calls) == (whole.value, 60)


@pytest.mark.parametrize("damaged", [False, True])
def test_another_runs_or_a_damaged_checkpoint_is_not_resumed(tmp_path, damaged):
    first = Checkpoint.of(tmp_path, np.zeros(3))
    train(Mean(), Schedule(10), 0, first)
    if damaged:
        first.file.write_bytes(first.file.read_bytes()[:-9])
    second = Mean()
    train(second, Schedule(10, patience=99), 0, Checkpoint.of(tmp_path, np.full(3, 1.0 - damaged)))
    assert second.calls == 10


def test_training_stops_and_goes_back_when_validation_worsens():
    learner = Mean(wanted=-1)
    record = train(learner, Schedule(40), 0)
    assert record.kept_step < record.step < 40
    kept = record.validation_loss[record.steps.index(record.kept_step)]
    assert learner.validate(learner.model).blocks.mean() == kept


def test_a_check_that_trails_by_noise_is_still_kept():
    record = Record()
    record.add(1, 0, Validation(np.zeros(4)))
    record.add(2, 0, Validation(np.array([1, -1, 1, -0.5])))
    assert record.kept_step == 2
    record.add(3, 0, Validation(np.array([1, 1.1, 0.9, 1])))
    assert (record.kept_step, record.worse_checks) == (2, 1)


def test_averaging_removes_most_of_the_noise():
    learner, trail = Mean(), []
    learner.fault = lambda calls: trail.append(learner.value) or 1
    train(learner, Schedule(1000, checks=1), 0)
    weights = np.arange(1000) ** 5.0
    assert learner.value == pytest.approx(np.average(trail, weights=weights), abs=0.003)
    assert abs(learner.value - 1) < 0.15


def test_one_bad_step_is_undone():
    learner = Mean(lambda calls: np.nan if calls == 50 else 1)
    assert train(learner, Schedule(400, checks=10, patience=99), 0).recoveries == 1
    assert learner.value == pytest.approx(1, abs=0.3)


def test_lasting_divergence_is_an_error():
    with pytest.raises(ModelError, match="diverged after step 5"):
        train(Mean(lambda calls: np.inf if calls > 7 else 1), Schedule(100), 0)
