import calendar
def first_week(year, month):
    return calendar.Calendar(6).monthdayscalendar(year, month)[0]
