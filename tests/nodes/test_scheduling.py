import vmao
from vmao.nodes.rules.scheduling import by_priority
from vmao.schema.task import Task


def order(*tasks, **settings):
    plan = {task.id: task for task in tasks}
    ready = [task for task in tasks if not task.dependencies]
    return "".join(task.id for task in by_priority(ready, plan, vmao.Settings(**settings)))


def task(id_, agent_type="rag", **keys):
    return Task(id=id_, question="?", agent_type=agent_type, **keys)


def test_what_much_depends_on_outranks_a_higher_priority_unless_the_weights_say_otherwise():
    tasks = task("a", priority=9), task("b"), task("c", dependencies=("b",)), task("d", dependencies=("c",))

    assert (order(*tasks), order(*tasks, centrality_weight=0)) == ("ba", "ab")


def test_a_cheaper_agent_goes_first_and_ties_keep_the_plans_order():
    assert order(task("a", "reasoning"), task("c"), task("b")) == "cba"
