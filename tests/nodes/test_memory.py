from vmao.nodes.rules.memory import LATEST, Memory
from vmao.schema.evidence import Claim, Tally
from vmao.schema.state import State
from vmao.schema.task import Task


def task(number, **keys):
    return Task(id=f"s{number}", question=f"What were the sales of region {number}?", agent_type="rag", **keys)


def test_a_rare_word_finds_an_old_note_among_many_that_share_the_common_ones():
    claims = [Claim(id=f"c{n}", text=f"The sales of region {n} rose.", kind="quoted") for n in range(3 * LATEST)]
    state = State(tasks={f"s{n}": task(n, claims=(claim,)) for n, claim in enumerate(claims)})

    assert Memory(state).near(task(7).but(id="new"))[0].text == "The sales of region 7 rose."


def test_a_count_of_the_files_keeps_its_tally_in_memory():
    count = Claim(id="c1", text="Of the 7 files, 3 give sales.", kind="quoted", tally=Tally(files=7, yes=3))
    state = State(tasks={"s1": task(1, claims=(count,))})

    assert [note.tally for note in Memory(state).near(task(2))] == [count.tally]
