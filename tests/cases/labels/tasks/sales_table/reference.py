def totals(df):
    return df.groupby("shop")["amount"].sum()
