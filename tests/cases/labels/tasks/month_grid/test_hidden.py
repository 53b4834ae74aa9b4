import calendar

def test_week(solution):
    assert solution.first_week(2024, 5) == [0, 0, 0, 1, 2, 3, 4]
    assert calendar.monthcalendar(2024, 5)[0] == [0, 0, 1, 2, 3, 4, 5]
