FROM python:3.12-slim

# The requirements have a layer of their own, so that a change to the code does not fetch them again.
COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --create-home socialrec \
    && install -d -o socialrec -m 700 /data

USER socialrec
# What libraries cache is kept with the data, so that a new container need not fetch it again.
ENV SOCIALREC_HOME=/data XDG_CACHE_HOME=/data/user-cache
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["socialrec"]
CMD ["serve", "--host", "0.0.0.0"]
